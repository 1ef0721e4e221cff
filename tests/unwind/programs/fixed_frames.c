/* Frames whose size at each instruction follows from the code, however they are reached. */
#define SEPARATE __attribute__((noinline, visibility("hidden")))

volatile long sink;

SEPARATE void stack_arguments(long a, long b, long c, long d, long e, long f, long g, long h)
{
    sink = a + b + c + d + e + f + g + h;
}

SEPARATE void switches(int choice)
{
    volatile char bytes[200];
    bytes[0] = 0;
    switch (choice) {
    case 0:
        stack_arguments(sink, 2, 3, 4, 5, 6, sink, sink);
        break;
    case 1:
        sink *= 3;
        break;
    case 2:
        sink ^= 5;
        break;
    case 3:
        switches(0);
        break;
    case 4:
        sink <<= 1;
        break;
    default:
        return;
    }
    sink += bytes[0];
}

SEPARATE void tail_call(int choice)
{
    switches(choice - 1);
}

void workload(void)
{
    void (*volatile pointer)(int) = tail_call;
    for (int choice = 1; choice < 7; choice++)
        pointer(choice);
}
