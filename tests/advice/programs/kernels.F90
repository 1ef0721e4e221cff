! One loop for each cause of slowness. MENDED follows sonde's advice, apart from its flags.
! Usage: kernels PASSES [NAME]. Build with -fno-inline -fno-ipa-cp, to keep the kernels apart.
module kernels
  implicit none
  real(8) :: total
contains
  subroutine plain(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n)
    do i = 1, n*n ! in plain
      a(i) = 0.5d0*a(i) + b(i)*(b(i) + 1)
    end do
  end subroutine

  subroutine summing(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n), s
    s = 0
#ifdef MENDED
    !$omp simd reduction(+:s)
#endif
    do i = 1, n*n ! in summing
      s = s + a(i)*b(i)
    end do
    total = s
  end subroutine

  subroutine branching(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n)
    do i = 1, n*n ! in branching
      if (b(i) > 1.1d0) then
        a(i) = (b(i) - 1)/(b(i) + 1)
      else
        a(i) = 0
      end if
    end do
  end subroutine

  subroutine upwind(n, a, b)
    integer :: n, i, from
    real(8) :: a(n*n), b(n*n), w
    do i = 3, n*n - 1 ! in upwind
#ifdef MENDED
      w = 0.5d0 + sign(0.5d0, a(i) - 1.2d0)
      a(i) = (w*b(i - 2) + (1 - w)*b(i + 1))/b(i)
#else
      from = merge(i - 2, i + 1, a(i) > 1.2d0)
      a(i) = b(from)/b(i)
#endif
    end do
  end subroutine

  subroutine rounding(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n)
    do i = 1, n*n/4 ! in rounding
#ifdef MENDED
      a(i) = b(int(b(i) + sign(0.5d0, b(i))))
#else
      a(i) = b(nint(b(i)))
#endif
    end do
  end subroutine

  subroutine columns(n, a, b)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n)
#ifdef MENDED
    do j = 1, n
      do i = 1, n
#else
    do i = 1, n ! around columns
      do j = 1, n ! in columns
#endif
        a(i, j) = 0.5d0*a(i, j) + b(i, j)
      end do
    end do
  end subroutine

  subroutine assumed_shape(a, b)
    integer :: i, j
    real(8) :: a(:, :), b(:, :)
#ifdef MENDED
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
#else
    do i = 1, size(a, 1)
      do j = 1, size(a, 2) ! in assumed_shape
#endif
        a(i, j) = 0.5d0*a(i, j) + b(i, j)
      end do
    end do
  end subroutine

  subroutine strided_product(n, a, b)
    integer :: n, i, j
    real(8) :: a(n), b(n, n)
#ifdef MENDED
    a = 0
    do j = 1, n
      do i = 1, n
        a(i) = a(i) + b(i, j)*b(i, j)
      end do
    end do
#else
    do i = 1, n
      a(i) = dot_product(b(i, :), b(i, :)) ! in strided_product
    end do
#endif
  end subroutine

  subroutine collapsed(n, a, b)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n)
#ifdef MENDED
    !$omp parallel do num_threads(1)
#else
    !$omp parallel do num_threads(1) collapse(2)
#endif
    do j = 1, n
      do i = 1, n ! in collapsed
        a(i, j) = 2*b(i, j)
      end do
    end do
  end subroutine

  subroutine narrow(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n)
    !$omp simd
    do i = 1, n*n ! in narrow
      a(i) = sqrt(b(i))/(b(i) + 1) + 1/b(i)
    end do
  end subroutine

  subroutine outer_maths(n, a, b)
    integer :: n, i, k
    real(8) :: a(n*n), b(n/16, *), v
    do i = 1, n*n/16 ! in outer_maths
      v = 1
      do k = 1, n/16
        v = v + b(k, i)
      end do
#ifdef MENDED
      a(i) = v
    end do
    do i = 1, n*n/16
      v = a(i)
#endif
      a(i) = v**1.4d0 ! the outer call
    end do
  end subroutine

  ! No rule has anything to say about the rest.

  subroutine recurrence(n, a, b)
    integer :: n, i
    real(8) :: a(n*n), b(n*n)
    do i = 2, n*n ! in recurrence
      a(i) = 0.5d0*a(i - 1) + b(i)
    end do
  end subroutine

  subroutine shaped_recurrence(a, b)
    integer :: i, j
    real(8) :: a(:, :), b(:, :)
    do j = 1, size(a, 2)
      do i = 3, size(a, 1)
        a(i, j) = 0.5d0*a(i - 2, j) + b(i, j)
      end do
    end do
  end subroutine

  subroutine series(n, b)
    integer :: n, i
    real(8) :: b(n*n)
    do i = 1, n*n/16 ! in series
      total = (b(i) + total*1d-9)**1.4d0
    end do
  end subroutine

  subroutine short_rows(rows, n, a, b)
    integer :: rows, n, i, j
    real(8) :: a(rows, n), b(rows, n)
    do i = 1, rows
      !dir$ ivdep
      do j = 1, n
        a(i, j) = 0.5d0*a(i, j) + b(i, j)
      end do
    end do
  end subroutine

  subroutine transposing(n, a, b)
    integer :: n, i, j
    real(8) :: a(n, n), b(n, n)
    do j = 1, n
      do i = 1, n ! in transposing
        a(i, j) = 2*b(j, i)
      end do
    end do
  end subroutine
end module

program main
  use kernels
  implicit none
  real(8) :: a(48, 48), b(48, 48)
  character(32) :: text, name
  integer :: passes, pass, n
  call get_command_argument(1, text)
  call get_command_argument(2, name)
  read (text, *) passes
  n = 48
  b = reshape([(1 + mod(pass, 7)/7d0, pass=1, n*n)], shape(b))
  a = b
  total = 0
  do pass = 1, passes
    if (runs("plain")) call plain(n, a, b)
    if (runs("summing")) call summing(n, a, b)
    if (runs("branching")) call branching(n, a, b)
    if (runs("upwind")) call upwind(n, a, b)
    if (runs("rounding")) call rounding(n, a, b)
    if (runs("columns")) call columns(n, a, b)
    if (runs("assumed_shape")) call assumed_shape(a, b)
    if (runs("strided_product")) call strided_product(n, a, b)
    if (runs("collapsed")) call collapsed(n, a, b)
    if (runs("narrow")) call narrow(n, a, b)
    if (runs("outer_maths")) call outer_maths(n, a, b)
    if (runs("recurrence")) call recurrence(n, a, b)
    if (runs("shaped_recurrence")) call shaped_recurrence(a, b)
    if (runs("short_rows")) call short_rows(2, n*n/2, a, b)
    if (runs("series")) call series(n, b)
    if (runs("transposing")) call transposing(n, a, b)
  end do
  print *, total + a(5, 5)
contains
  logical function runs(kernel)
    character(*) :: kernel
    runs = name(1:1) == " " .or. (name(1:1) == kernel(1:1) .and. name == kernel)
  end function
end program
