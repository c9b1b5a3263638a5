/* Warnings, and lines of text reports. */
#include "adapter.h"

#include <stdarg.h>
#include <stdio.h>

#if NPUPROF_ENABLE

#define LINE_BYTES 320

void npuprof_print_warnings(uint32_t warnings)
{
    static const char *const texts[] = {
#define WARNING(name, text) text,
#include "../../format/warnings.def"
#undef WARNING
    };

    for (unsigned i = 0; i < NPUPROF_WARNING_COUNT; i++)
        if (warnings & 1u << i)
            npuprof_adapter_print("npuprof: %s", texts[i]);
}

void npuprof_adapter_print(const char *format, ...)
{
    const struct npuprof_port *port = &npuprof_settings.config.port;
    char line[LINE_BYTES];
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length < 0 || !port->write)
        return;
    if (length >= LINE_BYTES)
        length = LINE_BYTES - 1;
    line[length] = '\n';
    port->write(npuprof_adapter_context(0), line, (size_t)length + 1);
}

/* Returns the end of the text. */
static char *put_decimal(char *text, uint64_t number)
{
    size_t length = 1;

    for (uint64_t rest = number / 10; rest > 0; rest /= 10)
        length++;
    for (size_t place = length; place > 0; place--) {
        text[place - 1] = (char)('0' + number % 10);
        number /= 10;
    }
    text[length] = '\0';
    return text + length;
}

struct npuprof_number npuprof_decimal(uint64_t number)
{
    struct npuprof_number result;

    put_decimal(result.text, number);
    return result;
}

struct npuprof_number npuprof_quotient(uint64_t dividend, uint64_t divisor)
{
    struct npuprof_number result;
    unsigned hundredths = (unsigned)((dividend % divisor * 100 + divisor / 2) / divisor);
    char *end = put_decimal(result.text, dividend / divisor + hundredths / 100);

    end[0] = '.';
    end[1] = (char)('0' + hundredths / 10 % 10);
    end[2] = (char)('0' + hundredths % 10);
    end[3] = '\0';
    return result;
}

#endif
