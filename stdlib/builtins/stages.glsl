// What each stage has of its own (GLSL 4.60 §7.1 and §8.14).

@stage(Compute) {
    in uvec3 gl_GlobalInvocationID = GlobalInvocationId;
    in uvec3 gl_LocalInvocationID = LocalInvocationId;
    in uint gl_LocalInvocationIndex = LocalInvocationIndex;
    in uvec3 gl_WorkGroupID = WorkgroupId;
    in uvec3 gl_NumWorkGroups = NumWorkgroups;
    in uvec3 gl_WorkGroupSize = WorkgroupSize;
}

@stage(Vertex) {
    @dialect(Vulkan) { in int gl_VertexIndex = VertexIndex; in int gl_InstanceIndex = InstanceIndex; }
    @dialect(OpenGl) { in int gl_VertexID = VertexId; in int gl_InstanceID = InstanceId; }
    @since(460, never) {
        in int gl_DrawID = DrawIndex;
        in int gl_BaseVertex = BaseVertex;
        in int gl_BaseInstance = BaseInstance;
    }
    @extension(ArbShaderDrawParameters) {
        in int gl_DrawIDARB = DrawIndex;
        in int gl_BaseVertexARB = BaseVertex;
        in int gl_BaseInstanceARB = BaseInstance;
    }
    out vec4 gl_Position = Position;
    out float gl_PointSize = PointSize;
    DESKTOP { out float[] gl_ClipDistance = ClipDistance; out float[] gl_CullDistance = CullDistance; }
}

@stage(Vertex, Fragment) @extension(ExtMultiview) in int gl_ViewIndex = ViewIndex;

@stage(Fragment) {
    in vec4 gl_FragCoord = FragCoord;
    in bool gl_FrontFacing = FrontFacing;
    in vec2 gl_PointCoord = PointCoord;
    out float gl_FragDepth = FragDepth;
    DESKTOP { out vec4 gl_FragColor; out vec4[] gl_FragData; }
    DESKTOP { in float[] gl_ClipDistance = ClipDistance; in float[] gl_CullDistance = CullDistance; }
    @since(150, 320) in int gl_PrimitiveID = PrimitiveId;
    @since(430, 320) in int gl_Layer = Layer;
    @since(430, never) in int gl_ViewportIndex = ViewportIndex;
    @since(450, 310) in bool gl_HelperInvocation = HelperInvocation;
    @since(400, 320, ArbGpuShader5, ArbSampleShading, OesSampleVariables) {
        in int gl_SampleID = SampleId;
        in vec2 gl_SamplePosition = SamplePosition;
        in int[1] gl_SampleMaskIn = SampleMask;
        out int[1] gl_SampleMask = SampleMask;
    }
    @since(400, 320, ArbGpuShader5, OesShaderMultisampleInterpolation) {
        genS interpolateAtCentroid(readonly ref genS input) = Interpolate::Centroid;
        genS interpolateAtSample(readonly ref genS input, int sample) = Interpolate::Sample;
        genS interpolateAtOffset(readonly ref genS input, vec2 offset) = Interpolate::Offset;
    }

    genS dFdx(genS p) = Derivative::X;
    genS dFdy(genS p) = Derivative::Y;
    genS fwidth(genS p) = Derivative::Width;
    @since(450, never, ArbDerivativeControl) {
        genS dFdxFine(genS p) = Derivative::FineX;
        genS dFdyFine(genS p) = Derivative::FineY;
        genS fwidthFine(genS p) = Derivative::FineWidth;
        genS dFdxCoarse(genS p) = Derivative::CoarseX;
        genS dFdyCoarse(genS p) = Derivative::CoarseY;
        genS fwidthCoarse(genS p) = Derivative::CoarseWidth;
    }

    @extension(ArbFragmentShaderInterlock) {
        void beginInvocationInterlockARB() = Instruction(Op::BeginInterlock);
        void endInvocationInterlockARB() = Instruction(Op::EndInterlock);
    }
    @extension(ExtDemoteToHelperInvocation) bool helperInvocationEXT() = Instruction(Op::IsHelper);
}

// It takes a string and any number of values, which no declaration can say.
@extension(ExtDebugPrintf) void debugPrintfEXT() = Print;
