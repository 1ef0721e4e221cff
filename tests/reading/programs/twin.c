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
int main(void)
{
    spin();
    spin();
    spin();
    spin();
    in_library();
    return 0;
}
#endif
