/* Each round does 3 of 8 additions, 5 of 16 fused operations, no scalar one, and 8 unmasked. */
enum {
    ROUNDS = 10000
};

__attribute__((noinline)) static void masked(void)
{
    __asm__ volatile("kmovw %k0, %%k1; kmovw %k1, %%k2; kmovw %k2, %%k3\n"
                     "vaddpd %%zmm1, %%zmm1, %%zmm0%{%%k1%}\n"
                     "vfmadd231ps %%zmm1, %%zmm1, %%zmm0%{%%k2%}%{z%}\n"
                     "vmulsd %%xmm1, %%xmm1, %%xmm0%{%%k3%}\n"
                     "vaddpd %%zmm1, %%zmm1, %%zmm0"
                     :
                     : "r"(0xff15), "r"(0x800f), "r"(0xfffe)
                     : "xmm0");
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++)
        masked();
    return 0;
}
