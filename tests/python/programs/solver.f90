subroutine relax(field, n)
  implicit none
  integer :: n, i
  real(8), intent(inout) :: field(n)
  do i = 2, n - 1
    field(i) = (field(i - 1) + field(i + 1)) / 2 ! the stencil
  end do
end subroutine

real(8) function first(field, n)
  implicit none
  integer :: n
  real(8) :: field(n)
  first = field(1)
end function
