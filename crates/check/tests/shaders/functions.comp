#version 460
float pick(float x) { return 1; }
double pick(double x) { return 2; }
int either(int a, float b) { return 1; }
int either(float a, int b) { return 2; }
void give(out int x) { x = 1; }
void turn(inout float x) { x = -x; }
vec3 min(vec3 a, vec3 b, vec3 c) { return min(a, min(b, c)); }
int missing(int x);
int unusedAndMissing(int x);
void ping();
void pong() { ping(); } // error: Recursion
void ping() { pong(); }
int pick(float x) { return 1; } // error: Redeclared
float missing(int x); // error: Signature
int missing(out int x); // error: Signature
int main(int argc) { return 0; } // error: Signature
int silent() {} // error: Return
int empty() { return; } // error: Return
void giving() { return 1; } // error: Return
void change(const int x) { x = 1; } // error: NotAssignable
void shadow(int x) { int x; } // error: Redeclared
void open(int list[]) {} // error: ArraySize
void stored(uniform int x) {} // error: Qualifier

void main() {
    float preferred = pick(1), widened;
    give(widened);
    min(vec3(1), vec3(2), vec3(3));
    int whole;
    turn(whole); // error: NoOverload
    give(1); // error: NotAssignable
    either(1, 1); // error: AmbiguousCall
    pick(true); // error: NoOverload
    sin(1, 2); // error: NoOverload
    absent(); // error: UnknownName
    missing(1); // error: UndefinedFunction
}
