/* Tells the ranks of one parallel job from those of another, without any communication. */
#pragma once

/* Text that is the same in every rank of this process's job, on every host. */
char *job_identity(void);
