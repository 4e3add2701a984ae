#include <stdio.h>

#include "commands.h"
#include "growler/api/api.h"

#define VERSION "0.1.0"

static int command_routes(int count, char **arguments)
{
    (void)count;
    (void)arguments;
    SCOPED_ARENA(memory);
    buffer out = buffer_new(memory);
    api_write_routes(&out);
    return fputs(out.data, stdout) < 0 ? EXIT_FAILED : EXIT_DONE;
}

static int command_version(int count, char **arguments)
{
    (void)count;
    (void)arguments;
    return puts("growler " VERSION) < 0 ? EXIT_FAILED : EXIT_DONE;
}

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
} commands[] = {
    {"serve", command_serve},
    {"routes", command_routes},
    {"--version", command_version},
};

int main(int count, char **arguments)
{
    if (count == 3 && text_equal(arguments[1], "help") && text_equal(arguments[2], "serve"))
        return command_serve(2, (char *[]){"serve", "--help", NULL});
    for (size_t i = 0; count > 1 && i < COUNT_OF(commands); i++)
        if (text_equal(arguments[1], commands[i].name))
            return commands[i].run(count - 1, arguments + 1);
    return command_client(count - 1, arguments + 1);
}
