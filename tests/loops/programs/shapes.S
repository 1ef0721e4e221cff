/* Loops of every shape, each in a function of its own that main calls twice. */
        .intel_syntax noprefix
        .text

.macro function name
        .globl \name
        .type \name, @function
\name:
.endm

.macro end name
        ret
        .size \name, . - \name
.endm

/* 3 trips of 3 instructions, around 5 trips of 2. */
function nested
        mov edx, 3
1:      mov ecx, 5
2:      dec ecx
        jnz 2b
        dec edx
        jnz 1b
end nested

/* 7 trips, and the test runs 8 times. */
function tests_first
        xor ecx, ecx
        jmp 2f
        .p2align 4
1:      inc ecx
2:      cmp ecx, 7
        jl 1b
end tests_first

/* 6 trips; the test leaves by its jump. */
function leaves_from_top
        xor ecx, ecx
1:      cmp ecx, 6
        jge 2f
        inc ecx
        jmp 1b
2:
end leaves_from_top

/* 4 trips. It is entered by a call, and at no other place. */
function starts_at_once
1:      dec edi
        jnz 1b
end starts_at_once

/* Entered at the top when edi is 0, and else in the middle: 10 and 9 times past the top. */
function two_entrances
        mov ecx, 10
        test edi, edi
        jnz 2f
1:      mov [rsp - 8], ecx
2:      dec ecx
        jnz 1b
end two_entrances

/* 8 trips through a table. */
function switches
        mov ecx, 8
        lea rsi, [rip + cases]
1:      mov eax, ecx
        and eax, 1
        movsxd rax, dword ptr [rsi + 4 * rax]
        add rax, rsi
        jmp rax
.Leven: inc edx
        jmp 2f
.Lodd:  dec edx
2:      dec ecx
        jnz 1b
end switches

/* 9 trips, each starting with a call through the PLT. */
function calls_first
        push rbx
        mov ebx, 9
1:      call getpid@PLT
        dec ebx
        jnz 1b
        pop rbx
end calls_first

/* Jumps backwards, but never round: abort does not return. */
function no_loop
        jmp 2f
1:      ret
3:      call abort@PLT
2:      test rsp, rsp
        jz 3b
        jmp 1b
end no_loop

function main
        push rbx
        xor ebx, ebx
1:      call nested
        call tests_first
        call leaves_from_top
        mov edi, 4
        call starts_at_once
        mov edi, ebx
        call two_entrances
        call switches
        call calls_first
        call no_loop
        inc ebx
        cmp ebx, 2
        jne 1b
        pop rbx
        xor eax, eax
end main

        .section .rodata
cases:  .long .Leven - cases, .Lodd - cases
        .section .note.GNU-stack, "", @progbits
