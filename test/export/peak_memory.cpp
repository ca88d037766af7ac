// Usage: peak_memory COMMAND...
// Prints the command's greatest anonymous memory in MB. Its resident size would also count the
// pages of mapped files, which the kernel may take back at will.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>

int main(int /*argc*/, char** argv) {
  const pid_t child = fork();
  if (child == 0) _exit(execvp(argv[1], argv + 1));
  long peak_kilobytes = 0;
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    std::ifstream facts("/proc/" + std::to_string(child) + "/status");
    long kilobytes = 0;
    for (std::string word; facts >> word;) {
      if (word == "RssAnon:") facts >> kilobytes;
    }
    peak_kilobytes = std::max(peak_kilobytes, kilobytes);
    usleep(5000);
  }
  std::cout << peak_kilobytes / 1024 << '\n';
  return status == 0 && peak_kilobytes > 0 ? 0 : 1;
}
