/* Functions whose addresses the tests put into made-up stacks. It is never run. */
static volatile int sink;

__attribute__((noinline)) void leaf(void)
{
    sink = 1;
}

__attribute__((noinline)) void walk(void)
{
    sink = 2;
}

__attribute__((noinline)) void load(void)
{
    sink = 3;
}

int main(void)
{
    return sink;
}
