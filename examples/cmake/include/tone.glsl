#pragma once
#include "colour.glsl"

vec3 reinhard(vec3 colour) {
    return colour / (1.0 + luminance(colour));
}
