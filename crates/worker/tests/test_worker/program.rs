fn main() -> std::process::ExitCode {
    maestro_worker::work(std::env::args_os().nth(1).expect("a job folder").as_ref())
}
