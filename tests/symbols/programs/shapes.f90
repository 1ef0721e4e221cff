! One of each kind of Fortran procedure, and two OpenMP regions in one of them.
module physics
  implicit none
contains
  subroutine step(a)
    real(8), intent(inout) :: a(:)
    integer :: i
    !$omp parallel do ! first region
    do i = 1, size(a)
      a(i) = sqrt(a(i) + 1)
    end do
    !$omp parallel do ! second region
    do i = 1, size(a)
      a(i) = 1/(a(i) + 2)
    end do
    call inner()
  contains
    subroutine inner()
      do i = 2, size(a)
        a(i) = a(i - 1)/(a(i) + 3)
      end do
    end subroutine
  end subroutine

  subroutine bound(a, n) bind(c, name="Bound_For_C")
    use iso_c_binding, only: c_double, c_int
    integer(c_int), value :: n
    real(c_double), intent(inout) :: a(n)
    integer :: i
    do i = 2, n
      a(i) = a(i - 1)/(a(i) + 4)
    end do
  end subroutine
end module

subroutine outside(a, n)
  implicit none
  integer, intent(in) :: n
  real(8), intent(inout) :: a(n)
  integer :: i
  do i = 2, n
    a(i) = a(i - 1)/(a(i) + 5)
  end do
end subroutine

program model
  use physics
  implicit none
  real(8) :: a(20000)
  integer :: i, pass
  a = 1
  do pass = 1, merge(600, 5, command_argument_count() > 0)
    call step(a)
    call bound(a, size(a))
    call outside(a, size(a))
    !$omp parallel do ! region of the program
    do i = 1, size(a)
      a(i) = a(i) + 1
    end do
  end do
  print *, sum(a)
end program
