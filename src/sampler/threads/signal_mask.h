/* Lets a program block the sample signal without stopping the samples: the thread only pretends.
 *
 * When a signal of the program's own must really stay pending, the thread "holds": it blocks the
 * signal and stops its clock, so that the two can neither merge nor be mistaken for each other.
 * All of this is for the calling thread, and safe at signal time. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct signal_mask {
    volatile bool pretends;
    volatile bool holds;
    /* What was blocked along with it. siglongjmp and returning handlers restore masks unseen; once
     * any of these is unblocked, the pretence has ended too. */
    uint64_t companions;
};

/* Given the real mask of a new thread or image, returns the one to put in its place. */
uint64_t signal_mask_adopt(struct signal_mask *mask, uint64_t real);

/* For a new thread or program, which inherits the real mask: really blocks the signal if the
 * program takes it to be blocked. Returns the mask to restore afterwards. */
uint64_t signal_mask_make_real(void);

/* Does what sigprocmask does, as the program sees it. Returns 0 or -errno.
 * `is_used` says that the program has a handler for the sample signal. */
int signal_mask_change(int how, const uint64_t *wanted, uint64_t *before, bool is_used);

/* In the handler, for a signal of the program's own. If the program has it blocked, makes it
 * pending again, holds, and returns true. */
bool signal_mask_defers(const siginfo_t *info, uint64_t *interrupted_mask);

/* Stops holding, if the pending signal has been taken. */
void signal_mask_review(bool is_used);
