#include "growler/base/log.h"

#include <stdio.h>
#include <time.h>

#include "growler/base/clock.h"
#include "growler/base/encoding.h"
#include "growler/base/json_writer.h"

const char *const log_level_names[] = {"debug", "info", "warn", "error", NULL};
const char *const log_format_names[] = {"text", "json", NULL};

static log_level lowest_level = LOG_INFO;
static log_format line_format = LOG_TEXT;

void log_configure(log_level lowest, log_format format)
{
    lowest_level = lowest;
    line_format = format;
}

bool log_enabled(log_level level)
{
    return level >= lowest_level;
}

static const char *timestamp(arena *memory)
{
    int64_t now = clock_now_ms();
    time_t seconds = now / 1000;
    struct tm parts;
    char text[32];
    (void)strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
    return text_format(memory, "%s.%03dZ", text, (int)(now % 1000));
}

static void write_printable(buffer *out, slice text)
{
    for (size_t at = 0; at < text.size;) {
        slice character = {text.data + at,
                           utf8_decode((slice){text.data + at, text.size - at}, NULL)};
        if (character.size == 0 || utf8_has_control(character)) {
            buffer_printf(out, "\\x%02x", (unsigned char)text.data[at++]);
        } else {
            buffer_append(out, character);
            at += character.size;
        }
    }
}

void log_write(log_level level, const char *format, ...)
{
    if (!log_enabled(level))
        return;
    SCOPED_ARENA(scratch);
    buffer message = buffer_new(scratch);
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);

    buffer line = buffer_new(scratch);
    if (line_format == LOG_JSON) {
        json_open_object(&line, NULL);
        json_write_text(&line, "time", timestamp(scratch));
        json_write_text(&line, "level", log_level_names[level]);
        json_write_slice(&line, "message", buffer_slice(&message));
        json_close_object(&line);
    } else {
        buffer_printf(&line, "%s %-5s ", timestamp(scratch), log_level_names[level]);
        write_printable(&line, buffer_slice(&message));
    }
    buffer_byte(&line, '\n');
    (void)fwrite(line.data, 1, line.size, stderr);
}
