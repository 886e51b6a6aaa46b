fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=src/parser/glsl.lalrpop");
    lalrpop::process_src()
}
