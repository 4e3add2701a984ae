#include "xml.h"

#include <expat.h>
#include <limits.h>

typedef struct {
    XML_Parser parser;
    const char *name;
    int depth; /* 1 directly inside the element */
    bool found;
    buffer text;
} search;

static void enter_element(void *argument, const char *name, const char **attributes)
{
    (void)attributes;
    search *self = argument;
    if (self->depth > 0 || text_equal(name, self->name))
        self->depth++;
}

static void leave_element(void *argument, const char *name)
{
    (void)name;
    search *self = argument;
    if (self->depth > 0 && --self->depth == 0) {
        self->found = true;
        XML_StopParser(self->parser, XML_FALSE);
    }
}

static void take_text(void *argument, const char *text, int size)
{
    search *self = argument;
    if (self->depth == 1)
        buffer_append(&self->text, (slice){text, (size_t)size});
}

static void refuse_doctype(void *argument, const char *name, const char *system_id,
                           const char *public_id, int has_subset)
{
    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    XML_StopParser(((search *)argument)->parser, XML_FALSE);
}

const char *xml_find_text(slice document, const char *name, arena *memory)
{
    if (document.size > INT_MAX)
        return NULL;
    search self = {.parser = XML_ParserCreate(NULL), .name = name, .text = buffer_new(memory)};
    if (!self.parser)
        return NULL;
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, enter_element, leave_element);
    XML_SetCharacterDataHandler(self.parser, take_text);
    XML_SetStartDoctypeDeclHandler(self.parser, refuse_doctype);
    XML_Parse(self.parser, document.data, (int)document.size, XML_TRUE);
    XML_ParserFree(self.parser);
    return self.found ? buffer_slice(&self.text).data : NULL;
}
