! Multiplies matrices with whichever dgemm it is linked to.
program product
  implicit none
  integer, parameter :: n = 200
  real(8) :: a(n, n), b(n, n), c(n, n)
  integer :: pass
  a = 1
  b = 2
  do pass = 1, 60
    call dgemm('N', 'N', n, n, n, 1d0, a, n, b, n, 0d0, c, n)
  end do
  print *, c(1, 1)
end program
