! Does one of several things over and over, each in a slow and a mended way.
module work
  implicit none
  integer, parameter :: n = 64
contains
  subroutine halve(vector, count)
    integer, intent(in) :: count
    real(8), intent(inout) :: vector(count)
    vector(1) = vector(count)/2
  end subroutine
end module

program arrays
  use work
  implicit none
  real(8) :: a(n, n)
  real(8), allocatable :: spare(:)
  character(16) :: how
  integer :: pass, count
  call get_command_argument(1, how)
  count = n + 1 - command_argument_count()
  a = 1d0/3
  select case (how)
  case ('rows')
    do pass = 1, 2000000
      call halve(a(mod(pass, n) + 1, :count), count) ! a row
    end do
  case ('columns')
    do pass = 1, 40000000
      call halve(a(:count, mod(pass, n) + 1), count)
    end do
  case ('allocate')
    do pass = 1, 10000000
      allocate (spare(count)); call halve(spare, 1); deallocate (spare) ! on purpose
    end do
  case ('formatted')
    open (10, file='/dev/null')
    do pass = 1, 4000
      write (10, *) a(:, 1) ! as text
    end do
  case ('unformatted')
    open (10, file='/dev/null', form='unformatted', access='stream')
    do pass = 1, 1500000
      write (10) a(:, 1)
    end do
  end select
  print *, a(1, 1)
end program
