#include "growler/catalog/namespaces.h"

#include "handlers.h"

bool create_namespace(api_call *call, error *err)
{
    slice reply;
    return catalog_create_namespace(&call->catalog, &call->body, &reply, err) &&
           reply_json(call, reply);
}

bool load_namespace(api_call *call, error *err)
{
    slice reply;
    return catalog_load_namespace(&call->catalog, call->name.namespace_path, &reply, err) &&
           reply_json(call, reply);
}

bool namespace_exists(api_call *call, error *err)
{
    slice unsent;
    return catalog_load_namespace(&call->catalog, call->name.namespace_path, &unsent, err);
}

bool update_namespace(api_call *call, error *err)
{
    slice reply;
    return catalog_update_namespace(&call->catalog, call->name.namespace_path, &call->body, &reply,
                                    err) &&
           reply_json(call, reply);
}

bool drop_namespace(api_call *call, error *err)
{
    return catalog_drop_namespace(&call->catalog, call->name.namespace_path, err);
}
