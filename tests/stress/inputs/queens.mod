set N := 1..26;
var x{N, N} binary;
s.t. row{i in N}: sum{j in N} x[i, j] = 1;
s.t. column{j in N}: sum{i in N} x[i, j] = 1;
s.t. rising{k in 2..52}: sum{i in N: k - i in N} x[i, k - i] <= 1;
s.t. falling{k in -25..25}: sum{i in N: i + k in N} x[i, i + k] <= 1;
solve;
printf{i in N, j in N: x[i, j] > 0.5} "queen %d %d\n", i, j;
end;
