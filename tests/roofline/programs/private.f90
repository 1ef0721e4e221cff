! Each of two threads reads its own copy of `first` once and of `second` twice.
program private
  implicit none
  integer, parameter :: n = 16384
  real(8), save :: first(n), second(n)
  !$omp threadprivate(first, second)
  real(8) :: total
  total = 0
  !$omp parallel num_threads(2) reduction(+:total)
  first = 1; second = 1
  call sweep(first, 1, total)
  call sweep(second, 2, total)
  !$omp end parallel
  print *, total
contains
  subroutine sweep(x, times, total)
    real(8) :: x(n), total
    integer :: times, time, i
    do time = 1, 10*times
      do i = 1, n
        total = total + x(i)
      end do
    end do
  end subroutine
end program
