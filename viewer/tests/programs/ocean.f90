! A hybrid MPI and OpenMP model with something for every parallel view: a balanced region, an
! uneven one, a critical section, serial time, halos, and a last rank that has more to do.
module ocean
    use mpi
    implicit none
    integer, parameter :: dp = kind(1.0d0), columns = 4000, levels = 64
    real(dp) :: heat(columns, levels) = 1, salt(columns, levels) = 35, budget = 0
    integer :: rank, ranks, status
contains
    subroutine advect()
        integer :: i, k, pass
        !$omp parallel do private(i, pass)
        do k = 1, levels
            do pass = 1, 6
                do i = 2, columns
                    heat(i, k) = heat(i, k) - 0.1_dp*(heat(i, k) - heat(i - 1, k))
                end do
            end do
        end do
    end subroutine

    subroutine mix_columns()
        integer :: i, k, pass
        !$omp parallel do private(i, pass) schedule(static)
        do k = 1, levels
            do pass = 1, merge(2, 1, rank == ranks - 1)
                do i = 1, columns*k/levels
                    salt(i, k) = salt(i, k) + 1.0e-6_dp*(heat(i, k) + pass)**1.5_dp
                end do
            end do
        end do
    end subroutine

    subroutine close_budget()
        integer :: i
        !$omp parallel private(i)
        !$omp critical
        do i = 1, 8*columns
            budget = budget + exp(-salt(1 + mod(i, columns), 1))
        end do
        !$omp end critical
        !$omp end parallel
    end subroutine

    subroutine melt_ice()
        integer :: i, k
        do k = 1, levels/2
            do i = 1, columns
                heat(i, k) = heat(i, k) + 1.0e-3_dp*log(salt(i, k))
            end do
        end do
    end subroutine

    subroutine exchange_halos()
        call MPI_Sendrecv_replace(heat(:, 1), columns, MPI_DOUBLE_PRECISION, &
                                  modulo(rank + 1, ranks), 0, modulo(rank - 1, ranks), 0, &
                                  MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
        call MPI_Sendrecv_replace(salt(:, 1), columns/4, MPI_DOUBLE_PRECISION, &
                                  modulo(rank - 1, ranks), 1, modulo(rank + 1, ranks), 1, &
                                  MPI_COMM_WORLD, MPI_STATUS_IGNORE, status)
    end subroutine
end module

program model
    use ocean
    implicit none
    integer, parameter :: steps = 10, repeats = 8
    integer :: step, again, provided

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, status)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, status)
    do step = 1, steps
        do again = 1, repeats
            call advect()
        end do
        call exchange_halos()
        do again = 1, repeats
            call mix_columns()
        end do
        do again = 1, repeats
            call melt_ice()
            call close_budget()
        end do
        call MPI_Allreduce(MPI_IN_PLACE, budget, 1, MPI_DOUBLE_PRECISION, MPI_SUM, &
                           MPI_COMM_WORLD, status)
    end do
    call MPI_Finalize(status)
end program
