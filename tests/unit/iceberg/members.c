#include "members.h"

#include "growler/base/json_writer.h"

typedef struct {
    json_t *marked;
    document_reader read;
} trial;

static char mark_of(const char *key)
{
    return key[strcspn(key, "?!")];
}

static const char *name_of(const char *key)
{
    return slice_text(memory, (slice){key, strcspn(key, "?!")});
}

/*
 * A copy without marks. In `parent`, `replacement` takes the place of the first item or of the
 * member `victim`, which goes if there is none.
 */
static json_t *plain_copy(json_t *node, const json_t *parent, const char *victim,
                          const json_t *replacement)
{
    if (!json_is_object(node) && !json_is_array(node))
        return json_copy(node);
    json_t *copy = json_is_array(node) ? json_array() : json_object();
    for (size_t i = 0; i < json_array_size(node); i++)
        json_array_append_new(
            copy, node == parent && i == 0
                      ? json_deep_copy(replacement)
                      : plain_copy(json_array_get(node, i), parent, victim, replacement));
    JSON_EACH_MEMBER (key, node) {
        if (node != parent || !text_equal(key, victim))
            json_object_set_new(
                copy, name_of(key),
                plain_copy(json_object_get(node, key), parent, victim, replacement));
        else if (replacement)
            json_object_set_new(copy, name_of(key), json_deep_copy(replacement));
    }
    return copy;
}

static const json_cursor *document_of(json_t *value)
{
    json_cursor *root = ARENA_NEW(memory, json_cursor);
    root->value = json_keep(memory, value);
    return root;
}

const json_cursor *example_document(const char *example)
{
    return document_of(plain_copy(unit_json("%s", example)->value, NULL, "", NULL));
}

const json_cursor *example_with(const char *example, const char *changes)
{
    const json_cursor *root = example_document(example);
    json_object_update_recursive(root->value, unit_json("%s", changes)->value);
    return root;
}

static void try_change(const trial *self, const json_t *parent, const char *key,
                       const json_t *replacement, bool is_allowed)
{
    const json_cursor *changed = document_of(plain_copy(self->marked, parent, key, replacement));
    const char *text = json_serialize(memory, changed->value).data;
    bool is_read = self->read(changed);
    const char *change = replacement ? "of another type" : "missing";
    ck_assert_msg(is_read == is_allowed, "%s %s: %s in %.1500s", key, change,
                  is_read ? "accepted" : err->message, text);
    ck_assert_msg(is_read || (err->kind == ERROR_INVALID && strstr(err->message, name_of(key))),
                  "%s %s: %s", key, change, err->message);
}

static const json_t *of_another_type(const json_t *value)
{
    return json_keep(memory, json_is_number(value) ? json_string("7") : json_integer(7));
}

/* `name` is that of the nearest member, which stands for the items of an array too. */
static void try_changes_in(const trial *self, json_t *node, const char *name)
{
    if (json_array_size(node))
        try_change(self, node, name, of_another_type(json_array_get(node, 0)), false);
    for (size_t i = 0; i < json_array_size(node); i++)
        try_changes_in(self, json_array_get(node, i), name);
    JSON_EACH_MEMBER (key, node) {
        json_t *member = json_object_get(node, key);
        if (mark_of(key) != '!')
            try_change(self, node, key, NULL, mark_of(key) == '?');
        try_change(self, node, key, of_another_type(member), false);
        try_changes_in(self, member, key);
    }
}

void assert_each_member_is_checked(const char *example, document_reader read)
{
    ASSERT_OK(read(example_document(example)));
    trial self = {unit_json("%s", example)->value, read};
    try_changes_in(&self, self.marked, "");
}
