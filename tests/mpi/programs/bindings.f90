! 1,000 sums in place through each of the three Fortran bindings, and as many from C.
subroutine through_include(x)
  implicit none
  include 'mpif.h'
  double precision :: x
  integer :: i, error
  do i = 1, 1000
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error) ! include
  end do
end subroutine

subroutine through_module(x)
  use mpi
  implicit none
  double precision :: x
  integer :: i, error
  do i = 1, 1000
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error) ! module
  end do
end subroutine

program bindings
  use mpi_f08
  implicit none
  interface
    subroutine through_c() bind(C)
    end subroutine
  end interface
  double precision :: x
  integer :: i, rank, numbers(100)
  type(MPI_Request) :: request
  type(MPI_File) :: file

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  x = rank
  call through_c()
  call through_include(x)
  call through_module(x)
  do i = 1, 1000
    call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD) ! f08
  end do

  call MPI_Irecv(numbers, 100, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, request) ! receive
  call MPI_Send(i, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD)
  call MPI_Wait(request, MPI_STATUS_IGNORE)
  call MPI_File_open(MPI_COMM_WORLD, 'a name', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file)
  call MPI_File_close(file)
  call MPI_Finalize()
  if (rank == 0) print '(a, i0)', 'highest rank ', nint(x)
end program
