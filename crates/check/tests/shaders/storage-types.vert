#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) readonly buffer Node { Node next; float weight; };
layout(binding = 0) buffer B { float16_t half0; Node head; };
out gl_PerVertex { vec4 gl_Position; };
layout(location = 0) out Node leaked; // error: MisplacedType
layout(location = 1, xfb_offset = 2) out float captured; // error: Layout

void main() {
    half0 = float16_t(float(half0) * head.next.weight);
    half0 + half0; // error: Unavailable
    float16_t local; // error: Unavailable
    head + 1; // error: Unavailable
    uvec2(head); // error: Unavailable
    head.weight = 1.0; // warning: WriteToReadonly
    gl_PointSize = 1.0; // error: UnknownName
    gl_VertexID; // error: Unavailable
}
