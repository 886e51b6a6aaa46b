#version 460
void main() {
    int i = 0;
    { int i = i; }
    for (int i = 0; bool more = i < 2; i += int(more)) { continue; }
    do { if (i > 0) continue; } while (false);
    switch (i) { case 0: int late; case 1u: late = 1; break; default: }
    float; vec2;
    volatile readonly int copy = i; // warning: Portability
    int grows[]; int grows[3]; grows[i] = grows.length();
    int again[]; int again[1] = int[](1); // error: Redeclared
    int i; // error: Redeclared
    for (int j = 0; j < 1; j++) { int j; } // error: Redeclared
    for (;; inner++) { int inner; } // error: UnknownName
    int vec3; // error: ReservedName
    int gl_mine; // error: ReservedName
    void nothing; // error: MisplacedType
    if (i) {} // error: TypeMismatch
    break; // error: MisplacedStatement
    switch (i) { case 0: continue; } // error: MisplacedStatement
    switch (i) { i++; case 0: break; } // error: MisplacedStatement
    switch (i) { case 0: { case 1: break; } } // error: MisplacedStatement
    switch (i) { case 1: case 2 - 1: break; } // error: DuplicateLabel
    switch (1.0) { default: break; } // error: TypeMismatch
    discard; // error: Unavailable
    [[unroll]] for (;;) {} // error: Unavailable
    return;
    i = true; // error: TypeMismatch
}
