/* Writes a counting loop into memory three times over, and runs it. */
#include <string.h>
#include <sys/mman.h>

#include "../../work.h"

__asm__(".section .rodata\n"
        "template:\n"
        "1:  dec %rdi\n"
        "    jnz 1b\n"
        "    mov $0x7fffffff, %eax\n"
        "template_result_end:\n"
        "    ret\n"
        "template_end:\n"
        ".text");

extern const char template[], template_result_end[], template_end[];

int main(void)
{
    enum {
        SIZE = 4096
    };
    char *code = mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int result = 1; result <= 3; result++) {
        CHECK(mprotect(code, SIZE, PROT_READ | PROT_WRITE) == 0);
        memcpy(code, template, (size_t)(template_end - template));
        memcpy(code + (template_result_end - template) - sizeof result, &result, sizeof result);
        CHECK(mprotect(code, SIZE, PROT_READ | PROT_EXEC) == 0);
        printf("%d%c", ((int (*)(long))code)(50000000), result < 3 ? ' ' : '\n');
    }
}
