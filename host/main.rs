fn main() -> std::process::ExitCode {
    okstra::main()
}
