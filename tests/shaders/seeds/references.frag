#version 460
// Buffer references, and what only fragment shaders have.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_shader_16bit_storage : require
layout(buffer_reference) buffer Node;
struct Link { Node node; bool last; };
layout(buffer_reference, buffer_reference_align = 8) buffer Node { Link next; int count; mat2 turn; f16vec2 halves; };
layout(push_constant) uniform Push { Node first; uvec2 address; };
layout(binding = 0) uniform sampler2DArrayShadow shade;
layout(binding = 1, input_attachment_index = 0) uniform subpassInputMS below;
layout(location = 0) in Varyings { centroid vec3 normal; flat int id; layout(location = 4) sample vec2 at[2]; } inputs;
layout(location = 2, component = 1) noperspective in float fog;
layout(location = 0, index = 1) out vec4 colour[1];
layout(depth_less) out float gl_FragDepth;
layout(early_fragment_tests) in;

float fade(Link link) { if (link.last) discard; return fwidth(fog) * link.node.turn[inputs.id][0]; }

void main() {
    precise float sum = 0.0;
    for (Node node = first; uvec2(node) != address; node = node.next.node, sum += fade(node.next)) {
        if (atomicAdd(node[1].count, 1) > gl_SampleID) demote;
        Node(address).next = Link(node - 1, helperInvocationEXT());
        node.halves = f16vec2(interpolateAtOffset(inputs.at[inputs.id], gl_PointCoord).yx);
    }
    colour[0] = subpassLoad(below, 1) * texture(shade, vec4(inputs.normal, sum)) + gl_ClipDistance[1];
    colour[0].zw = textureQueryLod(shade, gl_FragCoord.xy);
    gl_FragDepth = gl_FrontFacing ? sum : dFdxFine(fog);
    gl_SampleMask[0] = gl_SampleMaskIn[0] & gl_Layer;
}
