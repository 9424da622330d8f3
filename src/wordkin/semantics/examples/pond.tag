# Idioms and modifiers. pond.val cannot check meanings with kicked, red, bucket, the or allegedly.
% start S

(S NP?s (VP 'swims'))                       {?s(swim)}
(S NP?s (VP 'swallowed' NP?o))              {?s(\x.?o(\y.swallowed(x,y)))}
(S NP?s (VP 'kicked' NP?o))                 {?s(\x.?o(\y.kicked(x,y)))}
(S NP?s (VP 'kicked' (NP[na] 'the' 'bucket')))  {?s(died)}

(NP 'Gilly')     {\P.P(gilly)}
(NP 'a' N?n)     {\Q.exists x.(?n(x) & Q(x))}
(NP 'the' N?n)   {\Q.Q(the(?n))}
(N 'goldfish')   {\x.goldfish(x)}
(N 'bucket')     {\x.bucket(x)}

# These have a foot, so they adjoin.
(N 'red' N*?n)         {\x.(red(x) & ?n(x))}
(VP 'allegedly' VP*?p) {allegedly(?p)}
