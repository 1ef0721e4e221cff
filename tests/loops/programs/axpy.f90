! Five calls of 1,000 multiplications and additions.
program main
  implicit none
  real(8) :: x(1000), y(1000)
  integer, volatile :: n = 1000, calls = 5
  integer :: step
  x = 1
  y = 2
  do step = 1, calls
    call axpy(n, x, y)
  end do
  if (y(7) < 0) stop 1
end program

subroutine axpy(n, x, y)
  implicit none
  integer :: n, i
  real(8) :: x(n), y(n)
  do i = 1, n
    y(i) = y(i) + 3 * x(i)
  end do
end subroutine
