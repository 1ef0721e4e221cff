set.seed(1)
slopes <- replicate(300, coef(lm(dist ~ speed, cars[sample(50, replace = TRUE), ]))[2])
print(quantile(slopes), digits = 12)
print(tryCatch(log(-1), warning = conditionMessage))
