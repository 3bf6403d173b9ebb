cmake_minimum_required(VERSION 3.26)
project(example LANGUAGES CXX)

# In your own project, the first argument is the folder of your copy of imkern.
add_subdirectory(../.. imkern EXCLUDE_FROM_ALL)

add_executable(example example.cpp)
target_link_libraries(example PRIVATE imkern::kernels)
