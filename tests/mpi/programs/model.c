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

__attribute__((noipa)) void MPI_Init(void)
{
}

int main(void)
{
    /* sonde reads the instruction at an MPI site, so that must be a call of MPI. */
    __asm__ volatile("call MPI_Init; site = . - 1");
    return sink;
}
