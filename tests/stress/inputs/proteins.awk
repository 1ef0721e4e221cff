BEGIN {
    srand(1)
    for (protein = 0; protein < 1200; protein++) {
        printf ">p%d\n", protein
        for (residue = 0; residue < 400; residue++)
            printf "%s", substr("ACDEFGHIKLMNPQRSTVWY", 1 + int(20 * rand()), 1)
        print ""
    }
}
