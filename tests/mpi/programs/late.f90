! Two ranks take turns at being late. Each prints how long it waited for the other.
module physics
  implicit none
contains
  subroutine spin(seconds)
    real(8), intent(in) :: seconds
    real(8), volatile :: x
    real(8) :: start, now
    integer :: i
    call cpu_time(start)
    do
      x = 1
      do i = 1, 20000
        x = x*0.999d0 + 1
      end do
      call cpu_time(now)
      if (now - start > seconds) exit
    end do
  end subroutine

  subroutine radiation(rank)
    integer, intent(in) :: rank
    call spin(merge(0.05d0, 0.005d0, rank == 0))
  end subroutine

  subroutine chemistry(rank)
    integer, intent(in) :: rank
    call spin(merge(0.05d0, 0.005d0, rank == 1))
  end subroutine
end module

program late
  use mpi
  use physics
  implicit none
  integer :: rank, error, step
  integer(8) :: count, rate
  real(8) :: mine, last, waited = 0
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  do step = 1, 4
    if (mod(step, 2) == 1) then
      call radiation(rank)
    else
      call chemistry(rank)
    end if
    call system_clock(count, rate)
    mine = real(count, 8)/rate
    call mpi_allreduce(mine, last, 1, mpi_real8, mpi_max, mpi_comm_world, error)
    waited = waited + last - mine
  end do
  print *, rank, waited
  call mpi_finalize(error)
end program
