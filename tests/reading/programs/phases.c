/* Two phases. The lighter is in a library, at a function that has no name once that is stripped. */
static volatile int sink;

__attribute__((noinline)) static void spin(int rounds)
{
    for (int round = 0; round < rounds; round++)
        sink = round;
}

typedef void phase(int rounds);
phase *library_phase(void);

#ifdef LIBRARY
phase *library_phase(void)
{
    return spin;
}
#else
int main(void)
{
    spin(3000000);
    library_phase()(1000000); /* the lighter */
    return 0;
}
#endif
