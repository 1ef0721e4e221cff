(defun squares (count) (loop for n below count collect (mod (* n n) 9973)))
(print (loop repeat 8 sum (reduce #'+ (sort (squares 200000) #'<))))
(print (handler-case (/ 1.0 (read-from-string "0.0")) (division-by-zero () :trapped)))
