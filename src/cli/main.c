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

static const struct {
    const char *name;
    int (*run)(int count, char **arguments);
    const char *help;
} commands[] = {
    {"serve", command_serve, "Serve the catalog"},
    {"routes", command_routes, "List the HTTP routes"},
};

static void print_help(FILE *to)
{
    (void)fputs("Usage: growler COMMAND [FLAG]...\n\nAn Apache Iceberg REST catalog.\n\n", to);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        (void)fprintf(to, "  %-8s %s\n", commands[i].name, commands[i].help);
    (void)fputs(
        "\ngrowler serve --help lists its flags, and growler --version gives the version.\n", to);
}

int main(int count, char **arguments)
{
    const char *first = count > 1 ? arguments[1] : "";
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(first, commands[i].name))
            return commands[i].run(count - 1, arguments + 1);

    if (text_equal(first, "--version")) {
        puts("growler " VERSION);
        return EXIT_DONE;
    }
    if (text_equal(first, "--help") || text_equal(first, "-h") || text_equal(first, "help")) {
        print_help(stdout);
        return EXIT_DONE;
    }
    if (*first)
        (void)fprintf(stderr, "growler: unknown command %.*s\n\n", (int)strcspn(first, "=:"),
                      first);
    print_help(stderr);
    return EXIT_WRONG_USAGE;
}
