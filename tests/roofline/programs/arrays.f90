! Sweeps over arrays of each kind of storage. Array number k is read k times.
module fields
  implicit none
  integer, parameter :: n = 16384
  real(8) :: pressure(n)
  real(8), allocatable :: wind(:), rain(:)
end module

subroutine sweep(x, times, total)
  use fields, only: n
  implicit none
  real(8) :: x(n), total
  integer :: times, time, i
  do time = 1, 10*times
    do i = 1, n
      total = total + x(i) ! the only reader
    end do
  end do
end subroutine

recursive subroutine with_local(total)
  use fields, only: n
  implicit none
  real(8) :: scratch(n), total
  scratch = 1
  call sweep(scratch, 7, total)
end subroutine

program arrays
  use fields
  implicit none
  real(8) :: u(n), v(n), total
  common /grid/ u, v
  real(8), save :: kept(n)
  allocate (wind(n), &
            rain(n), source=1d0)
  pressure = 1; u = 1; v = 1; kept = 1; total = 0
  call sweep(pressure, 1, total)
  call sweep(u, 2, total)
  call sweep(v, 3, total)
  call sweep(kept, 4, total)
  call sweep(wind, 5, total)
  call sweep(rain, 6, total)
  call with_local(total)
  print *, total
end program
