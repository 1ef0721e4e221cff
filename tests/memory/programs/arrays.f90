! Each way in which Fortran gets memory.
module fields
  implicit none
  real(8) :: pressure(500, 500)
  real(8), allocatable :: big(:), small(:)
end module

program arrays
  use fields
  implicit none
  real(8) :: grid(100000), total
  common /legacy/ grid
  integer :: step
  allocate(small(1000)); allocate(big(2000000)); big = 1; small = 2 ! both
  grid = 1
  pressure = 1
  total = 0
  do step = 1, 3000
    call smooth(small, total)
    call add_up(big(1:20000:2), 10000, total) ! packed
  end do
  print *, total, grid(step), pressure(step / 10, 1)
contains
  subroutine smooth(values, total)
    real(8) :: values(:), total
    real(8) :: work(size(values)) ! automatic
    work = values
    call add_up(work, size(work), total)
  end subroutine
end program

subroutine add_up(values, n, total)
  integer :: n
  real(8) :: values(n), total
  total = total + values(n)
end subroutine
