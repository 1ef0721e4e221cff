/* Built as a library and as a program, which both have a function called spin. */
static volatile int sink;

__attribute__((noinline)) static void spin(void)
{
    for (int step = 0; step < 500000; step++)
        sink = step;
}

void in_library(void);

#ifdef LIBRARY
void in_library(void)
{
    spin();
    sink = 0;
}
#else
#define DEFINE_CALLER(name)                                                                        \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        spin();                                                                                    \
        sink = 0;                                                                                  \
    }
DEFINE_CALLER(first)
DEFINE_CALLER(second)
DEFINE_CALLER(third)

int main(void)
{
    first();
    second();
    third();
    spin();
    in_library();
    return 0;
}
#endif
