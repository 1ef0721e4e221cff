! a**b on two lines, the first with three times the work of the second.
module powers
  implicit none
contains
  subroutine heavy(a, b, c)
    real(8), contiguous, intent(in) :: a(:), b(:)
    real(8), contiguous, intent(out) :: c(:)
    c = a**b ! three parts
  end subroutine

  subroutine light(a, b, c)
    real(8), contiguous, intent(in) :: a(:), b(:)
    real(8), contiguous, intent(out) :: c(:)
    c = b**a ! one part
  end subroutine
end module

program main
  use powers
  implicit none
  integer, parameter :: n = 1024
  real(8) :: a(n), b(n), c(n), total
  character(16) :: word
  integer :: pass, passes, part
  call get_command_argument(1, word)
  read (word, *) passes
  a = 1.37d0 + passes*1d-9
  b = a
  total = 0
  do pass = 1, passes
    do part = 1, 3
      call heavy(a, b, c)
      total = total + c(part)
    end do
    call light(a, b, c)
    total = total + c(1)
  end do
  print *, total
end program
