#version 460
void helper() {} // error: NoEntryPoint
