! Rank 0 reads the input alone, and the time loop is balanced.
module dynamics
contains
  subroutine spin(times)
    integer :: times, pass
    real(8), volatile :: x
    x = 1
    do pass = 1, times
      x = x*0.999d0 + 1
    end do
  end subroutine
end module

program model
  use mpi
  use dynamics
  use sonde
  integer :: rank, error, number
  character(len=20) :: padded = "output"
  call mpi_init(error)
  call mpi_pcontrol(0)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  if (rank == 0) call read_input
  call mpi_barrier(mpi_comm_world, error)
  call mpi_pcontrol(1)
  do number = 1, 10
    call step
    call mpi_barrier(mpi_comm_world, error)
  end do
  call sonde_phase(padded)
  call mpi_finalize(error)
contains
  subroutine read_input
    call spin(60000000)
  end subroutine

  subroutine step
    call spin(8000000)
  end subroutine
end program
