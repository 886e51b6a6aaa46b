// A cloud of points on a tube around a trefoil knot.

const uvec2 POINTS = uvec2(4096, 256);  // Along the tube, and around it.
const float TURN = 6.28318531;

vec3 spine(float t) { return vec3(sin(t) + 2.0 * sin(2.0 * t), cos(t) - 2.0 * cos(2.0 * t), -sin(3.0 * t)); }

vec3 point(uint id, out vec3 normal) {
    vec2 angles = TURN * vec2(id % POINTS.x, id / POINTS.x) / vec2(POINTS);
    vec3 tangent = normalize(spine(angles.x + 0.01) - spine(angles.x - 0.01));
    vec3 side = normalize(cross(tangent, vec3(0, 0, 1)));
    normal = cos(angles.y) * side + sin(angles.y) * cross(tangent, side);
    return spine(angles.x) + 0.5 * normal;
}
