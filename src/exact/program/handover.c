#include "exact/program/handover.h"

#include <fcntl.h>

#include "base/syscall.h"
#include "exact/program/guest_memory.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/process.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"

#define PREFIX "SONDE_EXACT_HANDOVER="

enum {
    FIXED_WORDS = 3,
    DISGUISE = 0x80, /* Flipped in a name's first byte. */
};

static bool steers_linker(char first, const char *rest)
{
    return (first == 'L' && text_after(rest, "D_")) ||
           (first == 'G' && text_after(rest, "LIBC_TUNABLES="));
}

static const char *prefixed(struct arena *scratch, const char *text)
{
    size_t size = sizeof PREFIX + strlen(text);
    char *word = must_allocate(scratch, size);
    text_format(word, size, PREFIX "%s", text);
    return word;
}

static const char *disguised(struct arena *scratch, const char *variable)
{
    if (!steers_linker(variable[0], variable + 1))
        return variable;
    char *copy = must_copy(scratch, variable);
    copy[0] ^= (char)DISGUISE;
    return copy;
}

long handover_exec(const struct handover *handover, const char *const *arguments,
                   const char *const *environment, struct arena *scratch)
{
    size_t count = count_texts(environment) + FIXED_WORDS + settings.word_count;
    const char **words = must_allocate(scratch, (count + 1) * sizeof *words);
    const char **next = words;
    for (; *environment; environment++)
        *next++ = disguised(scratch, *environment);
    char numbers[48];
    text_format(numbers, sizeof numbers, "%lu,%lu", (uint64_t)handover->descriptor,
                handover->signal_mask);
    *next++ = prefixed(scratch, numbers);
    *next++ = prefixed(scratch, handover->name);
    *next++ = prefixed(scratch, handover->process_file);
    for (unsigned index = 0; index < settings.word_count; index++)
        *next++ = prefixed(scratch, settings.words[index]);

    raw_syscall(SYS_fcntl, handover->descriptor, F_SETFD, 0);
    return raw_syscall(SYS_execve, program.engine, arguments, words);
}

static const char *take_word(char ***next)
{
    static struct arena kept;
    char *word = **next;
    const char *copy = must_copy(&kept, text_after(word, PREFIX));
    memset(word, 0, strlen(word));
    *(*next)++ = NULL;
    return copy;
}

bool handover_receive(struct handover *handover, char **environment)
{
    char **end = environment + count_texts((const char *const *)environment);
    char **next = end;
    while (next > environment && text_after(next[-1], PREFIX))
        next--;
    if (end - next < FIXED_WORDS)
        return false;

    const char *numbers = take_word(&next);
    handover->descriptor = (int)text_number(&numbers, 10);
    numbers++;
    handover->signal_mask = text_number(&numbers, 10);
    handover->name = take_word(&next);
    handover->process_file = take_word(&next);
    while (next < end)
        settings_add(take_word(&next));
    for (char *variable; (variable = *environment); environment++) {
        if (steers_linker((char)(variable[0] ^ DISGUISE), variable + 1))
            variable[0] ^= (char)DISGUISE;
    }
    return true;
}
