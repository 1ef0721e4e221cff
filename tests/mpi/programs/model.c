/* Only lends its functions' names to simulated jobs. */
volatile int sink;

__attribute__((noipa)) void radiation(void)
{
    sink = 1;
}

__attribute__((noipa)) void chemistry(void)
{
    sink = 2;
}

__attribute__((noipa)) void dynamics(void)
{
    sink = 3;
}

int main(void)
{
    return sink;
}
