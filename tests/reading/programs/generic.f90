! gfortran gives no line to a call of a generic interface.
module halo
  use mpi
  implicit none
contains
  subroutine exchange(values)
    real(8), intent(inout) :: values(4)
    integer :: status, requests(1), statuses(mpi_status_size, 1)
    call mpi_ibarrier(mpi_comm_world, requests(1), status) ! the first start
    values = sqrt(values)
    call mpi_waitall(1, requests, statuses, status) ! the first wait
    values = exp(values)
    call mpi_ibarrier(mpi_comm_world, requests(1), status) ! the second start
    values = sqrt(values)
    call mpi_waitall(1, requests, statuses, status) ! the second wait
    values = exp(values)
  end subroutine exchange
end module halo

program generic
  use halo
  implicit none
  real(8) :: values(4) = 1
  integer :: status
  call begin() ! the inlined
  call exchange(values)
  call mpi_finalize(status) ! the end
  print *, values
contains
  subroutine begin()
    ! call mpi_init(status) comes first.
    call MPI_Init(status) ! the beginning
  end subroutine begin
end program generic
