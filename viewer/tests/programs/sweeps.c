/* Sweeps over an array that no first-level cache holds. */
enum {
    LENGTH = 16384
};

double field[LENGTH];

int main(void)
{
    for (int sweep = 0; sweep < 3000; sweep++) {
        for (int i = 0; i < LENGTH; i++)
            field[i] = 0.5 * field[i] + 1;
        __asm__ volatile("" ::: "memory");
    }
    return 0;
}
