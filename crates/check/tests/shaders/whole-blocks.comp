#version 450
layout(binding = 0) buffer Pair { int value; } pair[2];
layout(binding = 1) buffer Open { layout(offset = 16) int late; layout(offset = 0) int rest[]; }; // error: Overlap
void main() {
    pair[0] = pair[1]; // error: MisplacedType
    (0, pair)[pair[0].value].value; // error: MisplacedType
}
