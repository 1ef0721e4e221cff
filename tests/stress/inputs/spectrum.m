A = toeplitz(1 ./ (1:500));
total = 0;
for k = 1:30000
  total += sin(k);
end
printf("%.12g\n", max(eig(A)), norm(fft2(A), 1), det(A + eye(500) / 3), total);
