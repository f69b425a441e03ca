/** Runs core/driver/main.cpp on the process's arguments, and sets its exit code. */
export default function relaxOpt(settings: { thisProgram: string }): Promise<unknown>;
