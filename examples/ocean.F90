! A toy ocean that scales badly. Only the north has sea ice, and the diagnostics are not shared out.
! It uses OpenMP, and with -DUSE_MPI each rank takes a band of latitudes.
module sea
    implicit none
    integer, parameter :: dp = kind(1.0d0)
    integer, parameter :: longitudes = 1000, latitudes = 96
    real(dp) :: heat(longitudes, latitudes) = 1, ice(longitudes, latitudes) = 0
contains
    subroutine mix(j)
        integer, intent(in) :: j
        heat(:, j) = 0.9_dp*heat(:, j) + 0.1_dp*cos(heat(:, j))*exp(-ice(:, j))
    end subroutine

    subroutine freeze(j)
        integer, intent(in) :: j
        integer :: layer
        do layer = 1, 3
            ice(:, j) = 0.5_dp*ice(:, j) + 0.1_dp*tanh(layer - heat(:, j))
        end do
    end subroutine

    subroutine advance(south, north)
        integer, intent(in) :: south, north
        integer :: j
        !$omp parallel do
        do j = south, north
            call mix(j)
            if (j > latitudes/2) call freeze(j)
        end do
    end subroutine

    subroutine diagnose(entropy)
        real(dp), intent(out) :: entropy
        entropy = sum(heat*log(heat) + atan(heat))
    end subroutine
end module

program ocean
#ifdef USE_MPI
    use mpi_f08
#endif
    use sea
    implicit none
    integer :: rank = 0, ranks = 1, step
    real(dp) :: entropy

#ifdef USE_MPI
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
#endif
    do step = 1, 200
        call advance(rank*latitudes/ranks + 1, (rank + 1)*latitudes/ranks)
#ifdef USE_MPI
        call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, heat, size(heat)/ranks, &
                           MPI_DOUBLE_PRECISION, MPI_COMM_WORLD)
#endif
        call diagnose(entropy)
    end do
    if (rank == 0) print '(a, f12.3)', 'entropy', entropy
#ifdef USE_MPI
    call MPI_Finalize()
#endif
end program
